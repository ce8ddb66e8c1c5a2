"""Stated limits, well above real use. docs/sources.md lists them for users."""

RULE_BYTES = 1 << 20
FILE_BYTES = 8 << 20
SOURCE_BYTES = 256 << 20
SOURCE_FILES = 50_000
OUTPUT_BYTES = 512 << 20  # one file where rulefold writes; a handbook holds all the sources of its skill
FOLDER_DEPTH = 32
ID_BYTES = 200
FRONTMATTER_CHARS = 64 << 10
YAML_DEPTH = 16
YAML_EXPANDED_CHARS = 256 << 10
MARKDOWN_DEPTH = 64
JSON_DEPTH = 64

# Someone else's repository or folder, of which the skills may be a small part.
DOWNLOAD_BYTES = 512 << 20
LISTING_ENTRIES = 250_000  # files and folders
LISTING_BYTES = 64 << 20  # their names, and the targets of symlinks
SYMLINK_CHAIN = 40

CACHE_BYTES = 128 << 20
CACHE_ENTRY_BYTES = 32 << 20  # a larger build is compiled each time

# The change that `review` looks at.
DIFF_BYTES = 64 << 20

# Transcripts, and what the archive keeps of them.
TRANSCRIPT_LINE_BYTES = 16 << 20
TRANSCRIPT_DOCUMENT_BYTES = 32 << 20  # a transcript that is one JSON document
STEP_CHARS = 32_000
COMMAND_CHARS = 2_000

# Some clients cut the middle out of a longer file.
READ_BYTES = 38_000

# From the Agent Skills specification.
SKILL_NAME_CHARS = 64
DESCRIPTION_CHARS = 1024

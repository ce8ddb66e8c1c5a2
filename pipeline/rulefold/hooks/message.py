"""Rules as one reply: whole ones, those of highest impact first, up to the clients' cap; then pointers."""

from rulefold.hooks.table import Table

CONTEXT_BYTES = 9_800  # Claude Code and Codex cut at 10,000
_HEADINGS_BYTES = 200
_INDEX_ADVICE = "; select each rule that fits, and read its file under contracts/ or rules/"


class Message:
    def __init__(self, table: Table, lead: list[str], keys: list[str]) -> None:
        self.text = "\n".join(lead).encode()[: CONTEXT_BYTES // 2].decode(errors="ignore")
        self.shown: list[str] = []
        self.unreadable: list[str] = []
        self.left_out: list[str] = []
        """Neither given nor named."""
        keys = sorted(keys, key=table.rank)
        pointers = {key: f"\n- {key}: {table.pointer(key)}" for key in keys}
        room = self._room()
        self._add_rules(table, keys, max(room - len("".join(pointers.values()).encode()), room // 2))
        self._add_pointers({key: line for key, line in pointers.items() if key not in self.shown})

    def _room(self) -> int:
        return CONTEXT_BYTES - _HEADINGS_BYTES - len(self.text.encode())

    def _add_rules(self, table: Table, keys: list[str], room: int) -> None:
        for key in keys:
            if table.tokens(key) > room:  # spares reading what cannot fit
                continue
            try:
                page = table.text(key).strip()
            except OSError:  # a denial must not be lost over a missing page
                self.unreadable.append(key)
                continue
            section = f"\n\n[{key}: {table.pointer(key)}{'' if '/' in key else _INDEX_ADVICE}]\n{page}"
            if (size := len(section.encode())) <= room:
                self.text, room = self.text + section, room - size
                self.shown.append(key)

    def _add_pointers(self, pointers: dict[str, str]) -> None:
        self.text += "\n\nThese apply too; read them:" * bool(pointers)
        for key, line in pointers.items():
            if self.left_out or len(line.encode()) > self._room():
                self.left_out.append(key)
            else:
                self.text += line
        self.text += f"\n- and {len(self.left_out)} more, in their skill's index" * bool(self.left_out)

"""Sources in, layers out. `compile.compile_skills` tells the stages in order. Nothing here touches the disk."""

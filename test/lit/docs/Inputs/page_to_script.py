"""Prints a shell script that writes a page's files and runs its commands, in order."""
import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^(?:`([\w.]+)`:\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

for name, language, text in BLOCK.findall(Path(sys.argv[1]).read_text()):
    if name:
        print(f"cat > {name} <<'END_OF_FILE'\n{text}END_OF_FILE")
    elif language == "sh":
        print(text)

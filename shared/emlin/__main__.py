from emlin.cli import program

raise SystemExit(program())

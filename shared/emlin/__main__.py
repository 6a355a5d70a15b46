from emlin.cli import main

raise SystemExit(main())

from dpd300_cli import main

raise SystemExit(main())

# oploom-run

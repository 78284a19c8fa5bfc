from kscreen.cli.commands import main

main()

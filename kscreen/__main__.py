from kscreen.cli import main

main()

from jitlings.cli import main

main()

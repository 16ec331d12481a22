from seagent.cli import main

main()

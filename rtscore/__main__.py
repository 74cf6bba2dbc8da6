from rtscore.cli import main

main()

from seesay.cli import main

main()

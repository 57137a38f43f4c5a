from passerby_models.cli import main

main()

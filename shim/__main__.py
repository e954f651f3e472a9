from shim.main import main

main()

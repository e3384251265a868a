from condortui.cli import main

main(prog_name="condortui")

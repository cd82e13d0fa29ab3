from tfkeys.cli.main import run

run()

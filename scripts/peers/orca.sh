name=Orca package=./e2e/
scripts/system-packages.sh orca

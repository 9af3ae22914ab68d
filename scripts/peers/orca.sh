name=Orca window=yes
scripts/system-packages.sh orca

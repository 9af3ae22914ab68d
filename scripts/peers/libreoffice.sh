name=LibreOffice
scripts/system-packages.sh office

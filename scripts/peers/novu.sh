name=Novu
install novu @novu/js@3.19.2 socket.io@4.8.4 ws@8.23.4

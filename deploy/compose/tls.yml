# Opens NATS to bots on every address, with TLS. docs/deployment.md lists what .env must then hold.
services:
  nats:
    command: [/etc/nats-tls/server.conf]
    ports: !override ["4222:4222"]
    environment:
      EMLIN_BOTS_URL: ${BOTS_URL:?set it to tls://HOST:4222}
    volumes:
      - ${TLS_FOLDER:?set it to the folder that holds tls.crt and tls.key}:/etc/tls:ro,z

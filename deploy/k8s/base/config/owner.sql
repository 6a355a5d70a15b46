-- Run once, when the database is first made. emlin owns its database and is no superuser.
\getenv password DATABASE_PASSWORD
CREATE ROLE emlin LOGIN PASSWORD :'password';
CREATE DATABASE emlin OWNER emlin;

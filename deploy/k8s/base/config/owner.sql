-- Makes emlin's role and database, unless they exist. emlin owns its database and is no superuser.
\getenv password DATABASE_PASSWORD
SELECT format('CREATE ROLE emlin LOGIN PASSWORD %L', :'password')
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'emlin') \gexec
SELECT 'CREATE DATABASE emlin OWNER emlin'
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'emlin') \gexec

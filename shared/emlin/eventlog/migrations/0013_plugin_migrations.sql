-- Which of each plug-in's own migrations have been applied. The rows stay if the plug-in is uninstalled.
CREATE TABLE plugin_migrations (
    plugin text,  -- the name of its entry point
    number integer,
    PRIMARY KEY (plugin, number)
);

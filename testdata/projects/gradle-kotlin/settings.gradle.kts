pluginManagement { repositories { mavenCentral() } }

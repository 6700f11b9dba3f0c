plugins { kotlin("jvm") version "2.2.21" }

repositories { mavenCentral() }

dependencies { testImplementation("org.junit.jupiter:junit-jupiter:6.0.1") }

tasks.test { useJUnitPlatform() }

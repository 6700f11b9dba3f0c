plugins { kotlin("jvm") version "2.5.0" }

repositories { mavenCentral() }

dependencies { testImplementation("org.junit.jupiter:junit-jupiter:6.1.3") }

tasks.test { useJUnitPlatform() }

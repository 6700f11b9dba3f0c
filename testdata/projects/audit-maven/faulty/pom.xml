<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>com.acme</groupId><artifactId>audited</artifactId><version>1</version></parent>
  <artifactId>faulty</artifactId>
  <dependencies>
  </dependencies>
  <build>
    <plugins>
      <!-- Later releases add the engine that LegacyTest lacks. -->
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.6</version></plugin>
    </plugins>
  </build>
</project>

<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>com.acme</groupId><artifactId>audited</artifactId><version>1</version></parent>
  <artifactId>old</artifactId>
  <dependencies>
  </dependencies>
  <build>
    <plugins>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>2.12.4</version><configuration combine.self="override"/></plugin>
    </plugins>
  </build>
</project>

package shop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

public class Flag {
    public static String read(String file) throws IOException {
        return Files.readString(Path.of(file)).trim();
    }
}

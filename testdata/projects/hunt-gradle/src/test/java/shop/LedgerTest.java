package shop;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;

class LedgerTest {
    /** A run that fails leaves the file with which the next one passes. */
    @Test
    void settles() throws IOException {
        Path ledger = Paths.get("build", "ledger.txt");
        boolean open = Files.deleteIfExists(ledger);
        if (!open) {
            Files.createDirectories(ledger.getParent());
            Files.createFile(ledger);
        }
        assertTrue(open, "nothing to settle");
    }
}

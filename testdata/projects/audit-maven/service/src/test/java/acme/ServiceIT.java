package acme;

import org.junit.jupiter.api.*;

class ServiceIT {
    @Test void serves() {}
}

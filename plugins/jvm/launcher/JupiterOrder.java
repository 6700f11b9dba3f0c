package repro.launcher;

import java.util.Comparator;
import org.junit.jupiter.api.ClassDescriptor;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.ClassOrdererContext;

/** Shuffles classes, in Jupiter 5.8 and later. Under ClassOrderer.Random, leaving one out would move the others. */
public final class JupiterOrder implements ClassOrderer {
    @Override
    public void orderClasses(ClassOrdererContext context) {
        long seed = Long.parseLong(context.getConfigurationParameter(PlatformRun.SEED).get());
        context.getClassDescriptors().sort(Comparator.comparingLong((ClassDescriptor c) -> Settings.rank(seed, c.getTestClass().getName())));
    }
}

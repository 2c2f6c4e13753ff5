package io.sparktensor.gpu.plan;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** The values that one computation holds on the device; closing frees all that it has not given away. */
final class DeviceValues implements AutoCloseable {
    private final Set<Device.Value> held = Collections.newSetFromMap(new IdentityHashMap<>());

    Device.Value hold(Device.Value value) {
        held.add(value);
        return value;
    }

    void free(Device.Value value) {
        if (held.remove(value)) {
            value.close();
        }
    }

    Device.Value giveAway(Device.Value value) {
        held.remove(value);
        return value;
    }

    @Override
    public void close() {
        held.forEach(Device.Value::close);
    }
}

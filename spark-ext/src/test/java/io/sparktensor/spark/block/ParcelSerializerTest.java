package io.sparktensor.spark.block;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.runtime.NarrowRdd;
import java.nio.ByteBuffer;
import org.apache.spark.serializer.SerializerInstance;
import org.junit.jupiter.api.Test;

class ParcelSerializerTest {
    @Test
    void aFlippedBitIsAnErrorAndNoOtherNumber() {
        SerializerInstance serializer = new ParcelSerializer().newInstance();
        Tensor values = Tensor.of(new double[1000]);
        ByteBuffer bytes = serializer.serialize(new Parcel(1, 2, values), NarrowRdd.objectTag());
        assertThat(serializer
                        .<Parcel>deserialize(bytes.duplicate(), NarrowRdd.objectTag())
                        .tensor(0))
                .isEqualTo(values);

        bytes.put(bytes.limit() / 2, (byte) 1);
        assertThatThrownBy(() -> serializer.deserialize(bytes, NarrowRdd.objectTag()))
                .hasMessageContaining("checksum");
    }
}

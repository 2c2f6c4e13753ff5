package io.sparktensor.spark.faults;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.master.Master;
import org.apache.spark.deploy.worker.Worker;
import org.apache.spark.rpc.RpcEnv;
import scala.Option;

/**
 * A standalone master with two workers of one core, on two loopback addresses. Spark starts a speculative copy only on
 * another host, so {@code local-cluster} never has one.
 */
final class TwoHosts implements AutoCloseable {
    private static final List<String> HOSTS = List.of("127.0.0.1", "127.0.0.2");
    private static final int WORKER_MIB = 2048;

    private final List<RpcEnv> running = new ArrayList<>();
    private final String url;

    TwoHosts(Path folder) {
        SparkConf conf = new SparkConf(false).set("spark.master.rest.enabled", "false");
        RpcEnv master = Master.startRpcEnvAndEndpoint(HOSTS.get(0), 0, 0, conf)._1();
        url = master.address().toSparkURL();
        for (String host : HOSTS) {
            running.add(Worker.startRpcEnvAndEndpoint(
                    host,
                    0,
                    0,
                    1,
                    WORKER_MIB,
                    new String[] {url},
                    folder.resolve(host).toString(),
                    Option.apply(running.size()),
                    conf,
                    Option.empty()));
        }
        running.add(master);
    }

    String url() {
        return url;
    }

    @Override
    public void close() {
        running.forEach(RpcEnv::shutdown);
        running.forEach(RpcEnv::awaitTermination);
    }
}

package io.sparktensor.jobs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;

/** Writes small texts to any file system that Hadoop knows. */
public final class TextFiles {
    private TextFiles() {}

    public static void write(String file, String text, Configuration settings) throws IOException {
        Path path = new Path(file);
        FileSystem files = path.getFileSystem(settings);
        if (files instanceof LocalFileSystem local) {
            files = local.getRaw(); // which leaves no .crc file behind
        }
        try (OutputStream stream = files.create(path, true)) {
            stream.write(text.getBytes(UTF_8));
        }
    }

    static Configuration hadoopSettings(SparkConf conf) {
        return SparkHadoopUtil.get().newConfiguration(conf);
    }
}

package io.sparktensor.spark.io.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.core.TensorException.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.util.LineReader;
import org.jspecify.annotations.Nullable;

/** The UTF-8 lines of a range, which end in LF, CRLF or CR. */
final class TextLines implements Closeable {
    static final int MAX_LINE_BYTES = 32 << 20;

    private static final int BUFFER_BYTES = 1 << 16;
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private final Reader reader;
    private final long end;
    private final Text bytes = new Text();
    private final CharsetDecoder decoder = UTF_8.newDecoder();
    private long position;
    private long count;
    private String ending = "";

    /** Hadoop's reader, which does not tell by itself which of the two single bytes ended a line. */
    private static final class Reader extends LineReader {
        private byte[] buffer = {};

        Reader(InputStream in) {
            super(in, BUFFER_BYTES);
        }

        @Override
        protected int fillBuffer(InputStream in, byte[] filled, boolean inDelimiter) throws IOException {
            buffer = filled;
            return super.fillBuffer(in, filled, inDelimiter);
        }

        boolean endedInLineFeed() {
            return getBufferPosn() > 0 && buffer[getBufferPosn() - 1] == '\n';
        }
    }

    TextLines(TextRange range) throws IOException {
        FSDataInputStream file = range.file().open();
        try {
            // The byte before the range tells whether a line starts with it.
            position = Math.max(0, range.start() - 1);
            InputStream in = file;
            if (range.file().isGzipped()) {
                in = new GZIPInputStream(file, BUFFER_BYTES);
                in.skipNBytes(position);
            } else {
                file.seek(position);
            }
            reader = new Reader(in);
            position += range.start() == 0 ? 0 : reader.readLine(bytes, 0, MAX_LINE_BYTES);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
        end = range.end();
    }

    /** Returns the next line without its end, or null. */
    @Nullable
    String next() throws IOException {
        int consumed = position < end ? reader.readLine(bytes, MAX_LINE_BYTES, MAX_LINE_BYTES) : 0;
        if (consumed == 0) {
            return null;
        }
        position += consumed;
        count++;
        ending = consumed - bytes.getLength() == 2 ? "\r\n" : reader.endedInLineFeed() ? "\n" : "\r";
        if (consumed >= MAX_LINE_BYTES) {
            throw new LineFault(Kind.LIMIT, count, " is past the limit of " + MAX_LINE_BYTES + " bytes");
        }
        try {
            String line = decoder.decode(ByteBuffer.wrap(bytes.getBytes(), 0, bytes.getLength()))
                    .toString();
            if (line.indexOf(0) < 0) {
                return position == consumed && line.startsWith(BYTE_ORDER_MARK) ? line.substring(1) : line;
            }
        } catch (CharacterCodingException e) {
            throw notText();
        }
        throw notText();
    }

    /** Returns what ended the last line. */
    String ending() {
        return ending;
    }

    /** Returns where the next line starts. */
    long position() {
        return position;
    }

    /** Returns the number of lines read, which is that of the last one. */
    long count() {
        return count;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }

    private LineFault notText() {
        return new LineFault(Kind.FILE, count, " is not UTF-8 text; if the file is text, save it as UTF-8");
    }
}

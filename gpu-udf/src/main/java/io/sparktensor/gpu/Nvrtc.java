package io.sparktensor.gpu;

import static org.bytedeco.cuda.global.nvrtc.NVRTC_SUCCESS;
import static org.bytedeco.cuda.global.nvrtc.nvrtcCompileProgram;
import static org.bytedeco.cuda.global.nvrtc.nvrtcCreateProgram;
import static org.bytedeco.cuda.global.nvrtc.nvrtcDestroyProgram;
import static org.bytedeco.cuda.global.nvrtc.nvrtcGetCUBIN;
import static org.bytedeco.cuda.global.nvrtc.nvrtcGetCUBINSize;
import static org.bytedeco.cuda.global.nvrtc.nvrtcGetErrorString;
import static org.bytedeco.cuda.global.nvrtc.nvrtcGetProgramLog;
import static org.bytedeco.cuda.global.nvrtc.nvrtcGetProgramLogSize;

import org.bytedeco.cuda.nvrtc._nvrtcProgram;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;

/** Compiles CUDA source to machine code, with the host's NVRTC. It needs no GPU. */
final class Nvrtc {
    private Nvrtc() {}

    /** Compiles for a compute capability such as 90. Throws a {@link LinkageError} if the library or its binding is missing. */
    static byte[] compile(String source, int capability) {
        // A fused multiply-add would round once where the CPU rounds twice.
        String[] flags = {"--gpu-architecture=sm_" + capability, "--fmad=false", "--std=c++17"};
        try (_nvrtcProgram program = new _nvrtcProgram();
                BytePointer text = new BytePointer(source);
                BytePointer name = new BytePointer("program.cu");
                PointerPointer<BytePointer> options = new PointerPointer<>(flags);
                SizeTPointer size = new SizeTPointer(1)) {
            check(nvrtcCreateProgram(program, text, name, 0, (PointerPointer<?>) null, null));
            try {
                if (nvrtcCompileProgram(program, flags.length, options) != NVRTC_SUCCESS) {
                    check(nvrtcGetProgramLogSize(program, size));
                    try (BytePointer log = new BytePointer(size.get())) {
                        check(nvrtcGetProgramLog(program, log));
                        throw new IllegalStateException("NVRTC rejects a kernel: " + log.getString());
                    }
                }
                check(nvrtcGetCUBINSize(program, size));
                byte[] code = new byte[Math.toIntExact(size.get())];
                check(nvrtcGetCUBIN(program, code));
                return code;
            } finally {
                nvrtcDestroyProgram(program);
            }
        }
    }

    private static void check(int status) {
        if (status != NVRTC_SUCCESS) {
            throw new IllegalStateException(nvrtcGetErrorString(status).getString());
        }
    }
}

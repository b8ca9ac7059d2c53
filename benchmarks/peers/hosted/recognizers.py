"""Each loads a peer, and returns its function from 16 kHz samples to text."""

import numpy as np


def pocketsphinx(jsgf, **settings):
    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, loglevel="FATAL", **settings)
    decoder.add_jsgf_string("grammar", jsgf)
    decoder.activate_search("grammar")

    def transcribe(samples):
        decoder.start_utt()
        decoder.process_raw((samples * 32767).astype(np.int16).tobytes(), full_utt=True)
        decoder.end_utt()
        return best.hypstr if (best := decoder.hyp()) else ""

    return transcribe


def sherpa_onnx(folder, threads):
    from sherpa_onnx import OfflineRecognizer

    model = OfflineRecognizer.from_nemo_ctc(f"{folder}/model.int8.onnx", f"{folder}/tokens.txt", num_threads=threads)

    def transcribe(samples):
        stream = model.create_stream()
        stream.accept_waveform(16000, samples)
        model.decode_stream(stream)
        return stream.result.text

    return transcribe


def onnx_asr(folder, threads):
    from onnx_asr import load_model
    from onnxruntime import SessionOptions

    options = SessionOptions()
    options.intra_op_num_threads = threads
    providers = ["CPUExecutionProvider"]
    return load_model(
        "nemo-conformer-ctc", folder, quantization="int8", sess_options=options, providers=providers
    ).recognize


ALL = {"pocketsphinx": pocketsphinx, "sherpa-onnx": sherpa_onnx, "onnx-asr": onnx_asr}

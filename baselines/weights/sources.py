"""The published location and checksum of each checkpoint."""

from baselines.metadata import WeightFile

_DRIVE_URL = "https://drive.google.com"
_GITHUB_URL = "https://raw.githubusercontent.com"
_RN_FILENAME = "x_admin.cluster.localRN-0.8RN-Net_bs_14_epoch_3.pth"

DEEPFILL = WeightFile(
    "deepfill_v2", "states_tf_places2.pth", f"{_DRIVE_URL}/file/d/1tvdQRmkphJK7FYveNAKSMWC6K09hJoyt/view"
)
# The object-removal model, which is the default of the authors' test script.
CRFILL = WeightFile(
    "crfill",
    "latest_net_G.pth",
    "https://maildluteducn-my.sharepoint.com/:u:/g/personal/zengyu_mail_dlut_edu_cn/"
    "EbWzjIuxReFEnDmV2e8nNEEBf-ny-UBJvNO-dIZIm6sAiQ?download=1",
    "zip",
)
HIFILL = WeightFile(
    "hifill",
    "hifill.pb",
    f"{_GITHUB_URL}/Atlas200dk/sample-imageinpainting-HiFill/0ab5a724d877f000c7233e9556a868b5a731c2dc/"
    "GPU_CPU/pb/hifill.pb",
    git_blob_id="2ae94705483c6796bd106be94c5fa4accc1a671d",
)
RN = WeightFile(
    "rn",
    _RN_FILENAME,
    f"{_GITHUB_URL}/geekyutao/RN/b0a9476bd78d0681b572aebb881766c2072f94dc/pretrained_model/{_RN_FILENAME}",
    git_blob_id="8e294bcdc66393dc804b02171b36c3664699b239",
)
TFILL_REFINED = tuple(
    WeightFile(
        "tfill",
        f"latest_net_{part}.pth",
        f"{_DRIVE_URL}/drive/folders/1R7aihruYkcekOXh1XVVIEHw5jvwynrIA",
        "Drive folder",
    )
    for part in ("E", "T", "G", "G_Ref")
)
TFILL_COARSE = TFILL_REFINED[:3]
# The authors of LaMa and MI-GAN state no checksums. These two are the ones that third parties report.
LAMA = WeightFile(
    "lama",
    "best.ckpt",
    "https://huggingface.co/smartywu/big-lama/resolve/main/big-lama.zip",
    "zip",
    sha256="fccb7adffd53ec0974ee5503c3731c2c2f1e7e07856fd9228cdcc0b46fd5d423",
)
MIGAN = WeightFile(
    "migan",
    "migan_512_places2.pt",
    f"{_DRIVE_URL}/drive/folders/1xNtvN2lto0p5yFKOEEg9RioMjGrYM74w",
    "Drive folder",
    sha256="1d6087eee0aac8923ad2606be5d8caeb4824d3e4de331995e420c74e124a466a",
)

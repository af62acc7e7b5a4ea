"""Write a larger release from a small one, to measure how time and memory scale.

    python benchmarks/scale_release.py RELEASE OUT [--copies 10] [--megapixels 12] [--count N]

Each copy is cropped by one more column than the previous one, so that no two images are equal.
"""

import argparse
import math
from pathlib import Path

from PIL import Image

from dpd300.dataset.release import open_release
from dpd300.io.csv_export import encode_csv
from dpd300.io.images import get_size, stretch_image
from dpd300.runtime.parallel import get_worker_count, map_in_parallel
from dpd300.triplet import RELEASE_DIRECTORIES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("release", type=Path, help="a release with a categories.csv")
    parser.add_argument("out", type=Path)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--megapixels", type=float, help="stretch each image to this size")
    parser.add_argument("--count", type=int, help="use only the first COUNT triplets")
    options = parser.parse_args()
    for directory in RELEASE_DIRECTORIES:
        (options.out / directory).mkdir(parents=True)

    with open_release(options.release) as release:

        def write_copies(id_: str) -> list[tuple[str, str]]:
            """Write the copies of the triplet `id_`, and return their ids and categories."""
            triplet = release.triplets[id_]()
            scale = math.sqrt(options.megapixels * 1e6 / triplet.mask.size) if options.megapixels else 1
            width, height = (round(side * scale) for side in get_size(triplet.mask))
            copy_ids = [f"{id_}-{index}" for index in range(options.copies)]
            arrays = triplet.photo, triplet.mask, triplet.ground_truth
            for directory, pixels in zip(RELEASE_DIRECTORIES, arrays, strict=True):
                image = Image.fromarray(stretch_image(pixels, (width, height)))
                for left, copy_id in enumerate(copy_ids):
                    image.crop((left, 0, width, height)).save(options.out / directory / f"{copy_id}.jpg", quality=92)
            return [(copy_id, release.labels[id_].category) for copy_id in copy_ids]

        ids = list(release.triplets)[: options.count]
        records_by_triplet = map_in_parallel(write_copies, ids, stage="Writing", workers=get_worker_count())
        records = [*triplet_records for triplet_records in records_by_triplet]
        (options.out / "categories.csv").write_bytes(encode_csv([("id", "category"), *records]))


if __name__ == "__main__":
    main()

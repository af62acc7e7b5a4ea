import torch

from dpd300.models import sam
from dpd300.models.sam_encoder import run_encoder


def test_the_tiled_encoder_equals_the_reference_implementation():
    encoder = sam.load_model().vision_encoder
    generator = torch.Generator().manual_seed(0)
    pixel_values = torch.randn(1, 3, 1024, 1024, generator=generator).to(encoder.pos_embed.device)
    with torch.no_grad():
        torch.testing.assert_close(run_encoder(encoder, pixel_values), encoder(pixel_values)[0], atol=1e-3, rtol=0)

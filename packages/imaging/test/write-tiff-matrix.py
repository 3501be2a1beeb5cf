"""Writes TIFF variants with GDAL and tifffile into the directory argv[1].

Each NAME.tif has a NAME.rgb with the expected 8-bit RGB pixels. The manifest of names and tolerances goes to stdout.
argv[2] is the fraction of the cross product to write, sampled with a fixed seed.
"""

import itertools
import json
import random
import sys
import zlib
from pathlib import Path

import numpy as np
import tifffile
from osgeo import gdal

gdal.UseExceptions()
gdal.PushErrorHandler("CPLQuietErrorHandler")
gdal.SetConfigOption("GDAL_PAM_ENABLED", "NO")
output_directory, fraction = Path(sys.argv[1]), float(sys.argv[2])
generator = random.Random(1)
manifest = []

# Neither side is a multiple of the tile size or of 8.
WIDTH, HEIGHT = 37, 21
y, x = np.mgrid[:HEIGHT, :WIDTH]
RGB = np.stack([x / (WIDTH - 1), y / (HEIGHT - 1), 1 - (x + y) / (WIDTH + HEIGHT - 2)])
GREY = RGB[2:]
ALPHA = (x[None] < 30).astype(float)

GDAL_TYPES = {"u1": "Byte", "i1": "Byte", "u2": "UInt16", "i2": "Int16", "u4": "UInt32", "i4": "Int32",
              "u8": "UInt64", "i8": "Int64", "f4": "Float32", "f8": "Float64"}
SAMPLE_TYPES = [("u", bits) for bits in (1, 2, 4, 6, 8, 10, 12, 14, 16, 20, 31, 32, 64)]
SAMPLE_TYPES += [("i", bits) for bits in (8, 16, 32, 64)] + [("f", bits) for bits in (16, 32, 64)]
LAYOUTS = {"strips": ["BLOCKYSIZE=8"], "tiles": ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]}
# Photometric interpretation: creation options, stored channels and expected image, from 0 to 1.
MODELS = {
    "grey": (["PHOTOMETRIC=MINISBLACK"], GREY, GREY),
    "white-is-zero": (["PHOTOMETRIC=MINISWHITE"], 1 - GREY, GREY),
    "rgb": (["PHOTOMETRIC=RGB"], RGB, RGB),
    "rgba": (["PHOTOMETRIC=RGB", "ALPHA=YES"], np.vstack([RGB, ALPHA]), RGB * ALPHA + 1 - ALPHA),
    "bands": (["PHOTOMETRIC=MINISBLACK"], np.vstack([GREY, RGB[:2]]), np.vstack([GREY, RGB[:2]])),
}
COMPRESSIONS = [(name, 1) for name in ("NONE", "PACKBITS", "LERC", "LERC_DEFLATE", "LERC_ZSTD", "CCITTFAX4", "JPEG", "WEBP")]
COMPRESSIONS += itertools.product(("LZW", "DEFLATE", "ZSTD", "LZMA"), (1, 2, 3))


def add_case(name, expected, tolerance=1, is_partial=False):
    pixels = np.broadcast_to(expected, (3, *expected.shape[1:])).transpose(1, 2, 0)
    (output_directory / f"{name}.rgb").write_bytes(np.round(pixels * 255).astype("u1").tobytes())
    manifest.append({"name": name, "tolerance": tolerance, "isPartial": is_partial})


def get_path(name):
    return str(output_directory / f"{name}.tif")


def quantize(levels, kind, bits):
    if kind == "f":
        return levels.astype("f8" if bits == 64 else "f4")
    size = next(size for size in (1, 2, 4, 8) if 8 * size >= bits)
    values = np.round(levels * (2.0**bits - (4096 if bits == 64 else 1))) - (2.0 ** (bits - 1) if kind == "i" else 0)
    return values.astype(f"{kind}{size}")


def write_with_gdal(name, samples, options, configure=None):
    code = samples.dtype.str[1:]
    options = options + ["PIXELTYPE=SIGNEDBYTE"] * (code == "i1")
    data_type = gdal.GetDataTypeByName(GDAL_TYPES[code])
    dataset = gdal.GetDriverByName("GTiff").Create(get_path(name), WIDTH, HEIGHT, len(samples), data_type, options)
    if configure:
        configure(dataset)
    dataset.WriteRaster(0, 0, WIDTH, HEIGHT, samples.tobytes())
    dataset.FlushCache()


def is_valid_combination(kind, bits, model, interleave, compression, predictor):
    is_whole_bytes = bits in (8, 16, 32, 64)
    if interleave == "BAND" and model in ("grey", "white-is-zero"):
        return False
    if compression == "CCITTFAX4":
        return bits == 1 and (interleave == "BAND" or model in ("grey", "white-is-zero"))
    if compression == "JPEG":
        return (kind, bits) == ("u", 8) and model != "rgba"
    if compression == "WEBP":
        return (kind, bits, interleave) == ("u", 8, "PIXEL") and model in ("rgb", "rgba")
    if compression.startswith("LERC"):
        return bits in (32, 64) if kind == "f" else bits in (8, 16, 32)
    return predictor == 1 or (is_whole_bytes and (predictor == 2 or kind == "f"))


def write_cross_product():
    axes = (SAMPLE_TYPES, MODELS, ("LITTLE", "BIG"), LAYOUTS, ("PIXEL", "BAND"), COMPRESSIONS)
    for (kind, bits), model, byte_order, layout, interleave, (compression, predictor) in itertools.product(*axes):
        if not is_valid_combination(kind, bits, model, interleave, compression, predictor):
            continue
        # The schemes that few sample types allow are always written.
        if generator.random() >= fraction and compression not in ("JPEG", "WEBP", "CCITTFAX4"):
            continue
        # libtiff 4.5 cannot read back what it writes for this combination: see write_big_endian_float_predictor.
        if (byte_order, predictor) == ("BIG", 3):
            continue
        name = f"{kind}{bits}-{model}-{byte_order}-{layout}-{interleave}-{compression}-{predictor}"
        options, stored, expected = MODELS[model]
        samples = quantize(stored, kind, bits)
        options = options + LAYOUTS[layout] + [f"ENDIANNESS={byte_order}", f"INTERLEAVE={interleave}"]
        options += [f"COMPRESS={compression}", f"PREDICTOR={predictor}", f"BIGTIFF={generator.choice(['YES', 'NO'])}"]
        options += ["JPEG_QUALITY=98", "WEBP_LOSSLESS=YES", "LZMA_PRESET=1"] + [f"NBITS={bits}"] * (bits != 8 * samples.itemsize)
        write_with_gdal(name, samples, options)
        tolerance = 12 if compression == "JPEG" else 1 + 128 // (2**bits - 1)
        add_case(name, expected, tolerance)


def write_blocks(name, blocks, tags, **options):
    """Writes encoded blocks as they are, then sets the tags that tifffile would need a codec for."""
    tifffile.imwrite(get_path(name), iter(blocks), compression="zlib", metadata=None, **options)
    with tifffile.TiffFile(get_path(name), mode="r+b") as file:
        for tag, value in tags.items():
            file.pages[0].tags[tag].overwrite(value)


def write_big_endian_float_predictor():
    for size in (4, 8):
        name = f"f{8 * size}-big-endian-predictor"
        samples = RGB.transpose(1, 2, 0).astype(f">f{size}", order="C")
        planes = samples.view("u1").reshape(HEIGHT, -1, size).transpose(0, 2, 1).reshape(HEIGHT, -1, 3)
        block = zlib.compress(np.diff(planes, axis=1, prepend=np.uint8(0)).tobytes())
        write_blocks(name, [block], {"Predictor": 3, "SampleFormat": (3, 3, 3), "BitsPerSample": (8 * size,) * 3}, shape=samples.shape, dtype="i4",
                     predictor=True, byteorder=">", photometric="rgb")
        assert np.allclose(gdal.Open(get_path(name)).ReadAsArray(), RGB)
        add_case(name, RGB)


def encode_with_gdal(samples, driver, options):
    channel_count, height, width = samples.shape
    source = gdal.GetDriverByName("MEM").Create("", width, height, channel_count, gdal.GetDataTypeByName(GDAL_TYPES[samples.dtype.str[1:]]))
    source.WriteRaster(0, 0, width, height, samples.tobytes())
    path = output_directory / "block"
    gdal.GetDriverByName(driver).CreateCopy(str(path), source, options=options)
    return path.read_bytes()


def write_embedded_codecs():
    lossless = ["REVERSIBLE=YES", "QUALITY=100", "RESOLUTIONS=2"]
    for (kind, bits), model in itertools.product([("u", 8), ("u", 16), ("i", 16)], ("grey", "rgb", "rgba")):
        _, stored, expected = MODELS[model]
        samples = quantize(stored, kind, bits)
        options = {"shape": samples.transpose(1, 2, 0).squeeze().shape, "dtype": samples.dtype,
                   "photometric": "minisblack" if model == "grey" else "rgb"}
        codecs = [("JP2OpenJPEG", lossless + ["CODEC=J2K"], 34712)] + [("PNG", [], 34933)] * (kind == "u")
        for driver, driver_options, compression in codecs:
            name = f"{kind}{bits}-{model}-{driver}"
            write_blocks(name, [encode_with_gdal(samples, driver, driver_options)], {"Compression": compression}, **options)
            add_case(name, expected, 2)
        # A JP2 file. Formats are detected by content, so its extension does not matter.
        name = f"{kind}{bits}-{model}-jp2"
        jp2_options = lossless + ["CODEC=JP2", "ALPHA=" + ("YES" if model == "rgba" else "NO")]
        Path(get_path(name)).write_bytes(encode_with_gdal(samples, "JP2OpenJPEG", jp2_options))
        add_case(name, expected, 2)
    samples = quantize(MODELS["rgba"][1], "u", 8)
    Path(get_path("jp2-fourth-band")).write_bytes(encode_with_gdal(samples, "JP2OpenJPEG", lossless + ["CODEC=JP2", "ALPHA=NO"]))
    add_case("jp2-fourth-band", RGB, 1, True)
    subsampled = encode_with_gdal(samples[:3, :20, :36], "JP2OpenJPEG", lossless + ["CODEC=JP2", "YCBCR420=YES"])
    Path(get_path("jp2-subsampled")).write_bytes(subsampled)
    add_case("jp2-subsampled", RGB[:, :20, :36], 16)


def write_no_data():
    is_valid = np.broadcast_to(y >= 16, GREY.shape)
    levels = np.broadcast_to(x / (WIDTH - 1), GREY.shape)
    for (code, no_data), options in itertools.product(
        [("f4", -9999), ("f4", -3.4028234663852886e38), ("f4", -999.9), ("f4", np.nan), ("f8", 1e20), ("i2", -32768), ("u2", 65535), ("u2", 0)],
        [[], ["SPARSE_OK=YES", "BLOCKYSIZE=8"], ["COMPRESS=LERC"]],
    ):
        name = f"no-data-{code}-{no_data}-{''.join(options)}"
        samples = np.where(is_valid, 500 + 720 * levels, no_data).astype(code)
        write_with_gdal(name, samples, options, lambda dataset: dataset.GetRasterBand(1).SetNoDataValue(no_data))
        add_case(name, levels * is_valid)


def write_colour_models():
    table = gdal.ColorTable()
    colours = np.random.default_rng(1).integers(0, 256, (16, 3))
    for index, colour in enumerate(colours):
        table.SetColorEntry(index, tuple(map(int, colour)))
    indices = (x + y) % 16
    for bits, compression in itertools.product((4, 8, 16), ("LZW", "ZSTD")):
        name = f"palette-{bits}-{compression}"
        options = ["PHOTOMETRIC=PALETTE", f"COMPRESS={compression}", f"NBITS={bits}"]
        write_with_gdal(name, indices[None].astype("u2" if bits == 16 else "u1"), options, lambda dataset: dataset.GetRasterBand(1).SetColorTable(table))
        add_case(name, colours[indices].transpose(2, 0, 1) / 255)

    rgb = quantize(RGB, "u", 8).transpose(1, 2, 0)
    ycbcr = rgb @ np.array([[0.299, -0.168736, 0.5], [0.587, -0.331264, -0.418688], [0.114, 0.5, -0.081312]]) + [0, 128, 128]
    for compression in (None, "lzma"):
        name = f"ycbcr-{compression}"
        tifffile.imwrite(get_path(name), np.round(ycbcr).clip(0, 255).astype("u1"), photometric="ycbcr", subsampling=(1, 1), compression=compression)
        add_case(name, RGB, 3)
        for bits in (8, 16):
            name = f"premultiplied-{bits}-{compression}"
            samples = quantize(np.vstack([RGB * 0.6, np.full_like(ALPHA, 0.6)]), "u", bits).transpose(1, 2, 0)
            tifffile.imwrite(get_path(name), samples, photometric="rgb", extrasamples=["assocalpha"], compression=compression)
            add_case(name, RGB * 0.6 + 0.4, 2)
        name = f"oriented-{compression}"
        tifffile.imwrite(get_path(name), np.rot90(rgb), compression=compression, extratags=[(274, "H", 1, 6)])
        add_case(name, RGB)
    write_with_gdal("ycbcr-jpeg-sparse", quantize(np.vstack([GREY] * 3) * (y < 16), "u", 8), ["COMPRESS=JPEG", "JPEG_QUALITY=98", "PHOTOMETRIC=YCBCR", "SPARSE_OK=YES"] + LAYOUTS["tiles"])
    add_case("ycbcr-jpeg-sparse", GREY * (y < 16), 12)

    # These two have no exact sRGB value. The test compares each variant with the uncompressed, interleaved one.
    for (photometric, stored), bits in itertools.product([("CMYK", np.vstack([RGB, GREY / 2])), ("CIELAB", RGB * [[[1]], [[0.2]], [[0.2]]])], (8, 16)):
        reference = f"{photometric}-{bits}"
        write_with_gdal(reference, quantize(stored, "u", bits), [f"PHOTOMETRIC={photometric}"])
        for options in (["COMPRESS=ZSTD", "ENDIANNESS=BIG"], ["INTERLEAVE=BAND"], ["INTERLEAVE=BAND"] + LAYOUTS["tiles"]):
            name = f"{reference}-{''.join(options)}"
            write_with_gdal(name, quantize(stored, "u", bits), [f"PHOTOMETRIC={photometric}"] + options)
            manifest.append({"name": name, "reference": reference, "tolerance": 0, "isPartial": False})


def write_pages():
    rgb = quantize(RGB, "u", 8).transpose(1, 2, 0)
    page, thumbnail = (rgb, 0), (rgb[::2, ::2], 1)
    files = {"pyramid": [page, thumbnail], "thumbnail-first": [thumbnail, page], "stack": [page, thumbnail, page]}
    for name, pages in files.items():
        with tifffile.TiffWriter(get_path(name)) as writer:
            for samples, subfile_type in pages:
                writer.write(samples, subfiletype=subfile_type, metadata=None)
        add_case(name, RGB, 0, name == "stack")
    stack = quantize(np.vstack([GREY, RGB]), "u", 8)
    for name, options in {"imagej": {"imagej": True, "truncate": True}, "truncated": {"truncate": True}, "volume": {"volumetric": True}}.items():
        tifffile.imwrite(get_path(name), stack, photometric="minisblack", **options)
        add_case(name, GREY, 0, True)

    # Each of two slices holds half of the image, so only the projection of the right planes gives all of it.
    slices = quantize(np.stack([RGB * (y % 2), RGB * (1 - y % 2)]), "u", 8)
    for writer, axes in [("imagej", "ZCYX"), ("ome", "ZCYX"), ("ome", "CTYX"), ("shaped", "ZCYX"), ("shaped", "CZYX")]:
        name = f"hyperstack-{writer}-{axes}"
        planes = slices.swapaxes(0, 1) if axes[0] == "C" else slices
        options = {} if writer == "shaped" else {writer: True}
        tifffile.imwrite(get_path(name), planes, photometric="minisblack", metadata={"axes": axes}, **options)
        add_case(name, RGB)


write_cross_product()
write_big_endian_float_predictor()
write_embedded_codecs()
write_no_data()
write_colour_models()
write_pages()
print(json.dumps(manifest))

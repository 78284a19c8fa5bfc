"""Formats that are recognised but not read, so that a refusal can name them."""

import re

from kscreen.errors import InputError
from kscreen.io.packed import Packed

_RAW = "raw data of one sample. Process the runs in the instrument's software, and export a table"
_EXPORT = "Export the table as CSV"
_UNPACK = "Unpack it, and load the table"
_FORMATS = {  # by the bytes that a file starts with
    rb"X\n\0\0\0[\2\3]|RD[XA][23]\n": "an R data file. In R, save the table with write.csv",
    rb"\$FL[23]": f"an SPSS file. {_EXPORT}",
    rb"<stata_dta>": f"a Stata file. {_EXPORT}",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": f"a SAS file. {_EXPORT}",
    rb"MATLAB \d": f"a MATLAB file. {_EXPORT}",
    rb"SQLite format 3": f"a database. {_EXPORT}",
    rb"ARROW1|FEA1": "a Feather file. Save the table as Parquet or CSV",
    rb"\x80[\2-\5]": "a Python pickle. Save the table as Parquet or CSV",
    rb"%PDF-": "a PDF document. Save the table as CSV or xlsx",
    rb"%%MatrixMarket": "a Matrix Market file, which has no names. Save the data as h5ad or CSV",
    rb"\s*\{.*Biological Observation Matrix": "a BIOM table. Run biom convert --to-tsv on it",
    rb'\s*(?:\[\s*)?\{\s*"': f"a JSON file. {_EXPORT}",
    rb"(?:COM\t[^\n]*\n)*MTD\tmzTab": "an mzTab file. Export its table of abundances as CSV",
    rb"##fileformat=VCF": "a VCF file. Export the genotypes as a table of numbers",
    rb"\^DATABASE(?!.*\^DATASET).*\^SERIES": "GEO's SOFT family file. Load the series matrix file",
    rb"<Header>.*<Sample_Attributes>": f"a NanoString RCC file: {_RAW}",
    rb"\[CEL\]|@\0\0\0\x04\0\0\0|;\x01\0\0\0": f"an Affymetrix CEL file: {_RAW}",
    rb'"?Program"?,"?xPONENT': (
        "a stack of tables from xPONENT. Copy one of them, such as Result, to a file of its own"
    ),
    rb"IDAT": f"an Illumina IDAT file: {_RAW}",
    rb"FCS\d\.\d": f"an FCS file: {_RAW}",
    rb"\x01\xa1F\0i\0n\0n": f"a Thermo RAW file: {_RAW}",
    rb"<\?xml.*<(?:indexed)?mz(?:X)?ML": f"an mzML or mzXML file: {_RAW}",
    rb"BAM\x01|CRAM[\2\3]|@HD\tVN:|@[^\n]*\n[ACGTN]+\r?\n\+": (
        "a file of sequencing reads. Count them first, and load the table of counts"
    ),
    rb"\s*<(?:\?xml|!DOCTYPE|html)": "a web page or XML file. Save the table as CSV or xlsx",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar": (
        f"an archive other than zip or gzip, or an R data file packed in one. {_UNPACK}"
    ),
}
_HEAD = 4096


def refuse_unread(packed: Packed) -> None:
    head = packed.head(_HEAD).removeprefix(b"\xef\xbb\xbf")
    for pattern, meaning in _FORMATS.items():
        if re.match(pattern, head, re.DOTALL):
            raise InputError(f"kscreen does not read {packed.name}, which is {meaning}.")

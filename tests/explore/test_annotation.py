import gzip
from urllib.parse import parse_qs, urlsplit

import gseapy
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kscreen as ks
from kscreen.explore.annotate import SITES
from kscreen.io.gene_sets import go_sets, read_gene_sets

from helpers import ROOT, SHARED, needs_shared, synthetic


@pytest.fixture(scope="module")
def all1():
    return ks.screen(ks.example("ALL1"), "T")


def named(names, **columns):
    data = synthetic(n_features=len(names))
    return ks.Dataset(
        data.values.set_axis(names, axis=1),
        data.samples,
        features=pd.DataFrame(columns) if columns else None,
    )


def test_the_symbols_are_the_papers(all1):
    published = pd.read_csv(ROOT / "tests/data/published_all1_triplets.tsv", sep="\t")
    both = all1.table.merge(published, left_on=["F1", "F2", "F3"], right_on=["f1", "f2", "f3"])
    assert len(both) == 120
    for place in "123":
        assert both[f"Symbol{place}_x"].tolist() == both[f"Symbol{place}_y"].tolist()
    assert ks.annotate(["36912_at", "36041_at", "41222_at"])["symbol"].tolist() == [
        "CHAF1B",
        "EXO1",
        "STAT6",
    ]


def test_symbols_reach_search_rankings_and_saved_results(all1, tmp_path):
    data = all1.data
    assert data.find_features("cd3d") == ["38319_at"]
    assert ks.rank(data, "T")["symbol"].iloc[0] == "CD3D"
    assert len(all1.rows_with("cd3d")) == 36
    own = all1.with_data(data.with_annotation(ks.annotate(data, {"38319_at": "Mine"})))
    own.save(tmp_path / "result")
    assert (
        ks.load_result(tmp_path / "result").label(0)
        == "38319_at (Mine) + 38147_at (SH2D1A) + 33238_at (LCK)"
    )


@pytest.mark.parametrize(
    "name",
    [
        "38319_at",
        "X38319_at",
        "CD3D",
        " CD3D ",
        "915",
        915,
        "ENSG00000167286",
        "ENSG00000167286.10",
        "P04234",
        "P04234-2",
        "sp|P04234|CD3D_HUMAN",
        "P04234;B0YIY4",
        "CD3D|915",
        "CD3D (2)",
    ],
)
def test_each_kind_of_id_is_recognised(name):
    assert ks.annotate([name])[["symbol", "entrez"]].to_numpy().tolist() == [["CD3D", "915"]]


def test_names_that_only_look_like_genes_get_none():
    assert named(["GCA", "TCA", "DCA", "LCA", "UDCA", "TDCA"]).symbols.isna().all()
    assert named([str(number) for number in range(1, 40)]).symbols.isna().all()
    probes = np.random.default_rng(0).choice(30_000, 2000, replace=False)
    assert named(probes.astype(str)).symbols.isna().all()
    assert ks.annotate(["1,5-anhydroglucitol", "12,13-DiHOME"])["symbol"].isna().all()
    assert named(["glucose", "urea"], Assay=["NMR", "NMR"]).symbols.isna().all()
    assert ks.annotate(["a", "b"], {"a": 7157, "b": 672})["symbol"].tolist() == ["TP53", "BRCA1"]
    assert named(["915", "7157", "83481", "54567"]).symbols.notna().all()
    assert "Symbol1" not in ks.screen(named(["CD3D", "LCK", "TP53"]), "case", cutoff=0).table


def test_the_matrix_s_own_columns_come_first_for_any_species():
    data = named(["38319_at", "b", "c"], **{"Gene Symbol": ["Cd3d /// Cd3e", "---", "Trp53"]})
    assert data.symbols.fillna("").tolist() == ["Cd3d", "", "Trp53"]
    assert named(["a", "b"], Description=["TP53", "LCK"]).symbols.tolist() == ["TP53", "LCK"]


ROWS = (
    "ID\tGB_ACC\tGene Title\tGene Symbol\ng0\tU48705\tthe 5' one\tCD3D /// "
    "CD3E\ng1\tM87338\t\t\ng2\tX51757\tlong\tLINC99\n"
)


@pytest.mark.parametrize(
    "text",
    [
        f"#ID = the probe\n#GB_ACC = \n#Gene Symbol = its gene, if any\n{ROWS}",
        "^PLATFORM = GPL1\n!Platform_title = a, "
        f"b\n!platform_table_begin\n{ROWS}!platform_table_end\n^SAMPLE = "
        "GSM1\n!sample_table_begin\nID_REF\tVALUE\ng0\t1.5\n",
        "g0,CD3D\r\ng2,LINC99\r\n",
        "gene;probe\nCD3D;g0\nLINC99;g2\n",
        "ID\tgene_assignment\ng0\tNM_1 // CD3D // cd3 // 11q /// NM_2 // X // "
        "y\ng1\t---\ng2\tNR_1 // LINC99 // long\n",
    ],
)
def test_a_platform_file_or_a_table_of_ones_own(text, tmp_path):
    (path := tmp_path / "platform.gz").write_bytes(gzip.compress(text.encode()))
    data = synthetic(n_features=4)
    loaded = ks.load(data.values, data.samples, annotation=path)
    assert loaded.symbols.fillna("").tolist() == ["CD3D", "", "LINC99", ""]
    assert ks.annotate(["g0"], path)["entrez"].item() == "915"
    with pytest.raises(ks.KscreenError, match="lists none of the features.*'other'"):
        ks.annotate(["other"], path)


@needs_shared
def test_real_proteomics_files_bring_their_genes():
    data = ks.load(SHARED / "inputs/report.pg_matrix.tsv")
    assert data.symbols.tolist() == data.features["Genes"].str.split(";").str[0].tolist()
    symbols = ks.load(SHARED / "inputs/proteinGroups.txt.gz").symbols
    assert symbols[symbols.index.str.contains("sp|P02647|", regex=False)].tolist() == ["APOA1"]
    assert symbols.notna().mean() > 0.7


def test_links_hold_what_goes_into_them_and_nothing_more():
    nasty = 'A&b=c "x"/#<i>'
    genes = ks.annotate(
        ["a", "b", "c"],
        pd.DataFrame({"id": list("abc"), "symbol": [nasty.replace(" ", ""), "CD3D", "A1BG"]}),
    )
    for site in SITES[:-1]:
        address = urlsplit(genes[site]["a"])
        assert not address.fragment
        assert any(nasty.replace(" ", "") in value for [value] in parse_qs(address.query).values())
    assert genes["OMIM"]["c"] == "https://omim.org/entry/138670"
    assert genes["GeneCards"]["b"].endswith("genecards.org/cgi-bin/carddisp.pl?gene=CD3D")
    links = ks.panel_links(genes)
    assert links["STRING"].endswith("?identifiers=CD3D%0DA1BG&species=9606")
    assert "ids=915,1&" in links["DAVID"]


def test_adaptive_immunity_leads_against_the_measured_genes(all1):
    found, measured = ks.enrich(all1), set(all1.data.symbols.dropna())
    assert found.table.index[0] == "adaptive immune response"
    chosen = set(all1.origin.symbols)
    theirs = gseapy.enrich(
        list(chosen),
        {name: list(go_sets()[name]) for name in found.table.index[:20]},
        background=list(measured),
        no_plot=True,
    ).results.set_index("Term")
    np.testing.assert_allclose(
        found.table["p_value"][:20], theirs["P-value"][found.table.index[:20]]
    )
    n_sets = sum(5 <= len(measured.intersection(genes)) <= 500 for genes in go_sets().values())
    padded = np.pad(found.table["p_value"], (0, n_sets - len(found.table)), constant_values=1)
    np.testing.assert_allclose(
        found.table["q_value"], stats.false_discovery_control(padded)[: len(found.table)]
    )
    pd.testing.assert_frame_equal(ks.enrich(all1.candidates, all1.data).table, found.table)


def test_gsea_scores_as_gseapy_does_and_finds_a_planted_set(tmp_path):
    data, random = synthetic(n_features=300, shift=0), np.random.default_rng(0)
    values = data.values.copy()
    sets = {f"set {at}": random.choice(data.values.columns, 20, False).tolist() for at in range(30)}
    values.loc[data.samples["Class"] == "case", sets["set 7"]] -= 0.7
    lines = ["\t".join([name, "", *genes, ""]) for name, genes in sets.items()]
    (tmp_path / "sets.gmt").write_text("\r\n".join(lines), "utf-8-sig")
    assert read_gene_sets(tmp_path / "sets.gmt") == {
        name: tuple(genes) for name, genes in sets.items()
    }
    found = ks.gsea(
        ks.Dataset(values, data.samples), "case", gene_sets=tmp_path / "sets.gmt", shuffles=300
    )
    t = stats.ttest_ind(
        *(values[data.samples["Class"] == side] for side in ("case", "control"))
    ).statistic
    ranking = pd.Series(t, values.columns.str.upper()).sort_values(ascending=False)
    theirs = (
        gseapy.prerank(
            ranking,
            {name: [gene.upper() for gene in genes] for name, genes in sets.items()},
            permutation_num=10,
            threads=1,
        )
        .res2d.set_index("Term")
        .loc[found.table.index]
    )
    np.testing.assert_allclose(found.table["score"], theirs["ES"].astype(float))
    assert [set(each.split(", ")) for each in found.table["genes"]] == [
        set(each.split(";")) for each in theirs["Lead_genes"]
    ]
    assert found.table.query("q_value <= 0.05")["higher_in"].to_dict() == {"set 7": "control"}
    assert found.running_sum("set 7")["sum"].min() == pytest.approx(found.table["score"].iloc[0])


def test_gsea_is_not_fooled_by_genes_that_move_together():
    p_values = []
    for seed in range(10):
        data = synthetic(seed=seed, n_features=400, shift=0)
        random = np.random.default_rng(seed + 99)
        values = data.values + random.normal(size=(43, 20)).repeat(20, axis=1)
        sets = {str(at): values.columns[20 * at : 20 * at + 20] for at in range(20)}
        p_values += (
            ks.gsea(ks.Dataset(values, data.samples), "case", gene_sets=sets, shuffles=200)
            .table["p_value"]
            .tolist()
        )
    assert np.mean(np.array(p_values) <= 0.05) < 0.1


def test_gene_sets_that_cannot_be_used_say_why(tmp_path):
    (tmp_path / "list.txt").write_text("CD3D\nLCK\n")
    for sets, cause in (
        (None, "No gene is known"),
        (tmp_path / "list.txt", "not a GMT file"),
        ({"a": ["TP53"]}, "'G0'.*'TP53'"),
    ):
        with pytest.raises(ks.KscreenError, match=cause):
            ks.enrich(["g1"], synthetic(), gene_sets=sets)

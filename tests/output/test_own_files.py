import stanceframe
from stanceframe.testing.networks import synthetic_network


def test_a_joined_table_saved_beside_the_input_is_not_read_as_more_input(cli, tmp_path):
    folder, run = tmp_path / "data", tmp_path / "run"
    folder.mkdir()
    synthetic_network(40, 300)[0].write_csv(folder / "links.csv")
    before = stanceframe.compose(folder)
    before.save(run, report=False)
    assert cli("join", run, folder / "joined.csv").code == 0
    assert stanceframe.compose(folder).interactions.equals(before.interactions)

from domain.names import probably_same


def test_a_last_word_that_is_cut_short_is_probably_the_same_name():
    assert probably_same("Harbour Tech", "Harbour Technologies Ltd")
    assert not probably_same("Harbour Tech", "Harbour Textiles")
    assert not probably_same("Har", "Harbour")

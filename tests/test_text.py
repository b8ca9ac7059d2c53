import pytest
from hypothesis import given
from hypothesis import strategies as st

from commandasr.text import tokens_of, words_of


@pytest.mark.parametrize(
    ("text", "language", "spoken"),
    [
        ("Turn ON the light!", "en", "turn on the light"),
        ("Tom & Ann’s (old) TV", "en", "tom and ann's old tv"),
        ("'quoted' well-known", "en", "quoted well known"),
        ("CO2 sensor v1.5", "en", "co two sensor v one point five"),
        ("50% of -3°", "en-GB", "fifty percent of minus three degrees"),
        ("5-10", "en", "five ten"),
        ("555 - 12, B-12", "en", "five hundred fifty five twelve b twelve"),
        ("to –5 or (-5) or - 5", "en", "to minus five or minus five or minus five"),
        ("(.5) or -.5", "en", "zero point five or minus zero point five"),
        ("调到-5", "zh", "调 到 负 五"),
        ("1,200 on the 21st", "en", "one thousand two hundred on the twenty first"),
        ("7:05 or 7:00", "en", "seven oh five or seven o'clock"),
        ("007", "en", "zero zero seven"),
        ("Cafe\u0301 soft\u00adware", "en", "café software"),
        ("21,5° in der Küche", "de", "einundzwanzig komma fünf grad in der küche"),
        ("把灯调到50%", "zh-CN", "把 灯 调 到 百 分 之 五 十"),
        ("बत्ती जलाओ", "hi", "बत्ती जलाओ"),
        (" ?! ", "en", ""),
    ],
)
def test_written_text_becomes_spoken_words(text, language, spoken):
    assert words_of(text, language) == spoken.split()


@given(st.text(max_size=30) | st.text("0123456789.,:-%'’ abst", max_size=20), st.sampled_from(["en", "de", "zh", "xx"]))
def test_spoken_words_are_left_as_they_are(text, language):
    words = words_of(text, language)
    assert words_of(" ".join(words), language) == words
    assert [token.word for token in tokens_of(text, language)] == words

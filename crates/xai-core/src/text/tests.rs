use proptest::{prelude::*, test_runner::RngSeed};

use super::{TextMasker, unspaced::Cutting};
use crate::Masker;

fn names(masker: &TextMasker) -> Vec<&str> {
    masker.parts().iter().map(|part| &*part.name).collect()
}

#[test]
fn words_numbers_and_whole_emoji_are_parts() {
    let cases: [(&str, &[&str]); 8] = [
        ("Don't pay $3.50 -- ever!", &["Don't", "pay", "3.50", "ever"]),
        ("ok👍🏽👨‍👩‍👧 🇩🇪🇫🇷 ❤️ #️⃣ # *", &["ok", "👍🏽", "👨‍👩‍👧", "🇩🇪", "🇫🇷", "❤️", "#️⃣"]),
        ("cafe\u{301} nai\u{308}ve", &["cafe\u{301}", "nai\u{308}ve"]),
        ("不好。カメラ 좋다", &["不", "好", "カメラ", "좋다"]),
        ("अच्छा नहीं, לא טוב", &["अच्छा", "नहीं", "לא", "טוב"]),
        ("", &[]),
        ("!!!", &[]),
        (" \r\n", &[]),
    ];
    for (text, words) in cases {
        assert_eq!(names(&TextMasker::new(text)), words);
    }
}

#[test]
fn words_that_the_writer_has_parted_with_spaces_stay_whole() {
    for text in [
        "อาหาร อร่อย มาก ไม่ แพง",
        "ອາຫານ ແຊບ ຫຼາຍ",
        "ម្ហូប ឆ្ងាញ់ ណាស់",
        "ម្ហូប\u{200b}ឆ្ងាញ់\u{200b}ណាស់",
        "这件 T恤 质量 不错",
        "喜欢 iPhone 手机",
        "この ラーメン屋 は とても 美味しい",
    ] {
        let masker = TextMasker::new(text);
        assert_eq!(names(&masker), Vec::from_iter(text.split([' ', '\u{200b}'])));
        assert_eq!(masker.warnings(), []);
    }
    let masker = TextMasker::new("质量 不错👍推荐，真的");
    assert_eq!(names(&masker), ["质量", "不错", "👍", "推荐", "真的"]);
    assert_eq!(masker.render(&[true, true, false, true, true]), "质量 不错 推荐，真的");
}

#[test]
fn parts_that_are_not_words_get_a_warning() {
    for (text, first, fact) in [
        ("这部电影不好看", "这", "single letters"),
        ("我买了 iPhone 手机很好用", "我", "single letters"),
        ("อาหารร้านนี้อร่อยมาก แต่ราคาแพงเกินไปหน่อย", "อ", "single letters"),
        ("质量 不错 但是 送货实在太慢了", "质量", "several words"),
    ] {
        let masker = TextMasker::new(text);
        let [warning] = &masker.warnings()[..] else { panic!("{text}") };
        assert_eq!(names(&masker)[0], first);
        assert!(warning.message.contains(fact) && warning.message.contains("`spans`"), "{text}");
    }
    let given = TextMasker::builder().spans([0..6, 6..12]).build("电影好看").unwrap();
    assert_eq!(given.warnings(), []);
    assert_eq!(TextMasker::new("a plain 好 text, カメラ 좋다").warnings(), []);
}

#[test]
fn a_repeated_word_is_one_part_or_one_for_each_position() {
    let bag = TextMasker::new("né or né");
    assert_eq!(bag.parts()[0].spans[..], [0..3, 7..10]);
    assert_eq!(bag.render(&[false, true]), " or ");
    let placed = TextMasker::builder().by_position(true).build("né or né").unwrap();
    assert_eq!(names(&placed), ["né [0]", "or [1]", "né [2]"]);
    assert_eq!(placed.render(&[true, true, false]), "né or ");
}

#[test]
fn hiding_a_part_never_fuses_its_neighbours() {
    let without_second = [true, false, true];
    assert_eq!(TextMasker::new("good👍film").render(&without_second), "good film");
    assert_eq!(TextMasker::new("good.👍film").render(&without_second), "good. film");
    assert_eq!(TextMasker::new("很不好").render(&without_second), "很好");
    let masked = TextMasker::builder().mask_token("UNK").build("good👍film").unwrap();
    assert_eq!(masked.render(&without_second), "good UNK film");
}

#[test]
fn given_spans_are_hidden_as_they_are() {
    let masker = TextMasker::builder().spans([7..11, 0..2, 2..7]).build("unhappiness!").unwrap();
    assert_eq!(names(&masker), ["un", "happi", "ness"]);
    assert_eq!(masker.render(&[true, false, true]), "unness!");
}

#[test]
fn spans_that_do_not_fit_are_refused() {
    for (span, cause) in [
        (3..3, "at least one byte"),
        (3..9, "within the text's 6 bytes"),
        (3..5, "character boundaries"),
        (1..3, "clear of the span 0..2"),
        (0..2, "clear of the span 0..2"),
    ] {
        let error = TextMasker::builder().spans([0..2, span]).build("a caé").unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn any_text_comes_back_whole_and_within_its_stated_size(
        text in "(\\PC|[ab .'\n👍\u{301}\u{200d}好]){0,30}",
        token in "[A-Z]{0,9}",
        present in prop::collection::vec(any::<bool>(), 30),
    ) {
        let masker = TextMasker::builder().mask_token(token).build(&text).unwrap();
        prop_assert_eq!(&masker.render(&vec![true; masker.parts().len()]), &text);
        prop_assert!(masker.render(&present).len() + size_of::<String>() <= masker.input_bytes());
        for part in masker.parts() {
            prop_assert!(part.spans.iter().all(|span| text[span.clone()] == *part.name));
        }
    }

    #[test]
    fn removal_leaves_exactly_the_present_words(
        text in "[ab1 .,'👍好]{0,20}",
        present in prop::collection::vec(any::<bool>(), 20),
    ) {
        // What is left of a text is cut in the same way as the whole.
        let cutting = Cutting::of(&text, &super::words::spans(&text));
        let words = |text: &str| {
            let spans = cutting.apply(text, super::words::spans(text));
            Vec::from_iter(spans.into_iter().map(|span| text[span].to_owned()))
        };
        let masker = TextMasker::builder().by_position(true).build(&text).unwrap();
        let kept = words(&text).into_iter().zip(&present).filter(|(_, present)| **present);
        prop_assert_eq!(words(&masker.render(&present)), Vec::from_iter(kept.map(|(word, _)| word)));
    }
}

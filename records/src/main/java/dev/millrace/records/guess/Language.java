package dev.millrace.records.guess;

import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;

/**
 * A model of the letters beyond ASCII that one language uses. The frequencies are rough: each alphabet lists its
 * letters from common to rare, and a letter's cost follows from its rank.
 */
interface Language {
    double FOREIGN_ACCENT = 14;
    double FOREIGN_LETTER = 18;

    List<Language> WESTERN = Stream.of(
                    "üäößé", // German
                    "éèàêçôîïâëùûœü", // French
                    "óíáéñúü", // Spanish
                    "ãçáéíóêõúâôà", // Portuguese
                    "àèéìòùóíçïú", // Italian and Catalan
                    "äöåéü", // Swedish and Finnish
                    "øæåé", // Danish and Norwegian
                    "ðíáóúýöæþé", // Icelandic
                    "ëéïèöü", // Dutch
                    "éüöäáóíèñçãøåëúßâêôàæïîòõšž") // Names from all of them
            .map(Language::latin)
            .toList();
    List<Language> CENTRAL = Stream.of(
                    "łęążóśćńź", // Polish
                    "íáěýčéřžšůúňťďó", // Czech
                    "áíčýéžšúľťóôňäď", // Slovak
                    "áéöóőíüúű", // Hungarian
                    "čšžćđ", // Croatian and Slovene
                    "ăţşîâ") // Romanian
            .map(Language::latin)
            .toList();
    List<Language> TURKISH = List.of(latin("ıüşçğöİâ"));
    List<Language> BALTIC = List.of(latin("ėšųžįąūčę"), latin("āēīšūņļžķģč"), latin("äõüöšž"));
    List<Language> CYRILLIC = Stream.of(
                    "оаеинтрсвлкмдпуяыьгзбйчхжшюцфщэёъ", // Russian
                    "аоніиретвксльмудпязбгйчхцжшюїєфщґ", // Ukrainian
                    "аиеонтрсвклдпмзяъгбучцйжфшхщюь", // Bulgarian
                    "аиоенрстјкувдмплзгбчшцњжћхфљђџѓќѕ") // Serbian and Macedonian
            .map(letters -> alphabet(letters, 3.2))
            .toList();
    List<Language> GREEK = List.of(alphabet("αοιετνρκσημπλςυάίόέγδήωχύθφώβξζψϊϋΐ", 3.2));
    List<Language> HEBREW = List.of(alphabet("יוהלארתמבנשדקעסחפםכגטןצזךףץ", 3.2));
    List<Language> ARABIC = List.of(alphabet("اليمورنةتبدعسكفهقحجأشصطإخزغىضذثئءظآؤپچکگژ", 3.2));
    List<Language> THAI = List.of(alphabet("านรอเก่มัง้ิลยีวสตดทบะปแคพหุ์ชูจขไโืใ็ำถึฟผซษศภณธญฐ๊ฮฝฉฤฏฎๆ๋", 3.8));

    List<Language> JAPANESE = List.of(japanese());
    List<Language> KOREAN = List.of(korean());
    List<Language> SIMPLIFIED_CHINESE = List.of(ideographs(
            Charset.forName("GB2312"),
            0xb0a1,
            0xd7f9,
            "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过发后作里用道行所然家种事成方多经么去法学"
                    + "如都同现当没动面起看定天分还进好小部其些主样理心本前开但因只从想实日者意无力长把机十民第公此已工使情明性知全三又关点正业外将两高间由"
                    + "问很最重并物手应向头文体美相见被利二等产或新制加斯月话合回特代内信表化老给世位次度门任常先海通教原东提立及比员解水名真义各入口条平"
                    + "气题活尔电数市省区县路号北京南西山江河州司限品单金王李张刘陈杨黄赵吴周语亚拉"));
    List<Language> TRADITIONAL_CHINESE = List.of(ideographs(
            Charset.forName("Big5"),
            0xa440,
            0xc67e,
            "的一是不了在人有我他這個們中來上大為和國地到以說時要就出會可也你對生能而子那得於下自之年過發後作用道行所然家種事成方多經去法學如都同"
                    + "現當動面起定天分進好小部其主理心本前開日無力長機民公工明性全三業外高間文體新加斯月合信表名數市區縣路號台臺北南東西山司品金王李張陳林黃語亞拉"));

    /** Returns the cost in bits of a lower-case letter, as {@link TextCost} counts it. */
    double letterCost(int letter);

    /** Models a language that is mostly ASCII, so that even its common accented letters are rare. */
    private static Language latin(String accents) {
        return letter -> {
            int rank = accents.indexOf(letter);
            return rank < 0 ? FOREIGN_ACCENT : 5.5 + Math.log(rank + 1.0) / Math.log(2);
        };
    }

    private static Language alphabet(String letters, double commonest) {
        return letter -> {
            int rank = letters.indexOf(letter);
            return rank < 0 ? FOREIGN_ACCENT : commonest + 4.5 * rank / letters.length();
        };
    }

    private static Language japanese() {
        Language halfWidth = alphabet("ﾞﾝｲｶｼｳﾀｰﾄｽｷｸﾗﾘﾙﾏｱｺﾊﾅｻﾌﾟﾃｵﾐﾁﾂｯﾛﾉﾔﾑﾆﾚﾋｮｾｹﾓﾎﾜｴｭﾒﾖｿｬﾕﾍｨﾈｪｧｫﾇｦｩ", 3.8);
        Language kanji = ideographs(
                Charset.forName("Shift_JIS"),
                0x889f,
                0x9872,
                "日一国人年大十二本中長出三時行見月分後前生五間上東四今金九入学高円子外八六下来気小七山話女北午百書先名川千水半男西電校語土木"
                        + "京都府県市区町村田藤井野島原佐鈴橋松林太郎株式会社部品番号数定用表示々");
        return letter -> {
            if (letter >= 'ぁ' && letter <= 'ー') {
                return 6.5;
            }
            return (letter >= 'ｦ' && letter <= 'ﾟ' ? halfWidth : kanji).letterCost(letter);
        };
    }

    private static Language korean() {
        return ideographs(
                Charset.forName("EUC-KR"),
                0xb0a1,
                0xc8fe,
                "이다의는에을를하가고지한로기사서은도리자시대수어인아정일나스국그부해구전상주적제보장과성라있것동들만소원화마공여경문니없우용선비회"
                        + "연유신위조세미트오계개중영관치학무방내명면분드재모실생진민현김박최강윤임호준희울산천광남북역번품표파크프카르바안음합습람");
    }

    /** Models an East Asian script. Its national charset has the everyday characters between the two given codes. */
    private static Language ideographs(Charset standard, int firstCode, int lastCode, String commonest) {
        return letter -> {
            if (commonest.indexOf(letter) >= 0) {
                return 8;
            }
            byte[] bytes = Character.toString(letter).getBytes(standard);
            int code = bytes.length == 2 ? (bytes[0] & 0xff) << 8 | (bytes[1] & 0xff) : 0;
            return code >= firstCode && code <= lastCode ? 12 : code > 0 ? FOREIGN_LETTER : FOREIGN_LETTER + 3;
        };
    }
}

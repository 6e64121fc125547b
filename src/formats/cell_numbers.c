#include "formats/cell_numbers.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

static bool is_digit(char c) { return isdigit((unsigned char)c); }
static bool holds_one_number(ColumnKind kind) { return kind == COLUMN_NUMBER || kind == COLUMN_WHOLE_NUMBER; }

/* Copies a cell with plain minus signs and spaces, and without the marks that can only group thousands. */
static void copy_in_ascii(const char *cell, char *text) {
    static const struct {
        const char *typed;
        char plain;
    } marks[] = {{"\u2212", '-'}, {"\u00a0", ' '},  {"\u202f", ' '},
                 {"\u2009", ' '}, {"\u2019", '\''}, {"'", '\''}};
    for (const char *c = cell; *c;) {
        size_t i = 0;
        while (i < COUNT_OF(marks) && strncmp(c, marks[i].typed, strlen(marks[i].typed)) != 0) i++;
        if (i == COUNT_OF(marks)) {
            *text++ = *c++;
            continue;
        }
        const bool follows_digit = c > cell && is_digit(c[-1]);
        c += strlen(marks[i].typed);
        if (marks[i].plain == '-' || !follows_digit || strspn(c, DIGITS) != 3) *text++ = marks[i].plain;
    }
    *text = '\0';
}

/* A run of digits, signs and marks: one number, or several if its commas part them. */
typedef struct {
    char *text;
    size_t length;
    int commas, points;
} Numeral;

/* The first from `text` on; it is empty if there is none. */
static Numeral next_numeral(char *text) {
    Numeral numeral = {.text = text + strcspn(text, DIGITS ".")};
    numeral.length = strspn(numeral.text, DIGITS ".,+-eE");
    while (numeral.length && numeral.text[numeral.length - 1] == ',') numeral.length--;
    for (size_t i = 0; i < numeral.length; i++) {
        numeral.commas += numeral.text[i] == ',';
        numeral.points += numeral.text[i] == '.';
    }
    return numeral;
}

/* Its only mark, if that follows its first digits and comes before more; else null. */
static char *lone_mark(Numeral numeral) {
    char *mark = numeral.text + strspn(numeral.text, DIGITS);
    return numeral.commas + numeral.points == 1 && (*mark == ',' || *mark == '.') && is_digit(mark[1]) ? mark
                                                                                                       : NULL;
}

/* The mark that may group its thousands, as in 1,250 and 1.250.000,5; else 0. */
static char grouping_mark(Numeral numeral) {
    const size_t lead = strspn(numeral.text, DIGITS);
    const char *c = numeral.text + lead, *end = numeral.text + numeral.length, mark = *c;
    if (lead < 1 || lead > 3 || *numeral.text == '0' || c == end || (mark != ',' && mark != '.')) return '\0';
    for (; c < end && *c == mark; c += 4)
        if (strspn(c + 1, DIGITS) != 3) return '\0';
    if (c < end && (*c == ',' || *c == '.')) c += 1 + strspn(c + 1, DIGITS);
    return (char)(c == end ? mark : '\0');
}

void notation_learn(Notation *notation, const char *cell, ColumnKind kind) {
    if (kind == COLUMN_TEXT || kind == COLUMN_LABEL || strlen(cell) > LONGEST_CELL) return;
    char text[LONGEST_CELL + 1];
    copy_in_ascii(cell, text);
    for (Numeral numeral = next_numeral(text); numeral.length;
         numeral = next_numeral(numeral.text + numeral.length)) {
        const char *mark = lone_mark(numeral), *after = numeral.text + numeral.length;
        if (!mark || grouping_mark(numeral)) continue;
        /* In a list 1,5 may be two numbers, but not in "1,5 2,5". */
        const bool blanks_part_numbers =
            *after == ' ' && is_digit(after[strspn(after, " +-(")]) && !strchr(after, '/');
        const bool starts_at_zero = kind == COLUMN_LIST && *numeral.text == '0';
        if (*mark == '.')
            notation->has_points |= holds_one_number(kind);
        else if (holds_one_number(kind) || blanks_part_numbers || starts_at_zero)
            notation->has_commas = true;
    }
}

static void remove_letter(char *letter) { memmove(letter, letter + 1, strlen(letter)); }

/* 1,250,000 and 1.250,5 can be read in only one way. */
static void ungroup(Numeral *numeral, char grouping) {
    for (size_t i = numeral->length; i-- > 0;) {
        if (numeral->text[i] == grouping) {
            remove_letter(numeral->text + i);
            numeral->length--;
        } else if (numeral->text[i] == ',') {
            numeral->text[i] = '.';
        }
    }
}

static bool decimals_have_commas(const Notation *notation) {
    return notation->has_commas || (notation->presumes_commas && !notation->has_points);
}

/* For a point that may group thousands. False if there is no telling. */
static bool settle_point(const Notation *notation, ColumnKind kind, CellValue *value) {
    if (notation->has_commas && holds_one_number(kind)) return false;
    const bool is_plain = notation->has_points || notation->delimiter == ',' || kind == COLUMN_VECTOR;
    value->is_in_doubt |=
        notation->has_commas || (!is_plain && (notation->delimiter == ';' || kind == COLUMN_WHOLE_NUMBER));
    return true;
}

/* For a lone comma. False if there is no telling. */
static bool settle_comma(const Notation *notation, ColumnKind kind, char *comma, bool may_group,
                         CellValue *value) {
    if (decimals_have_commas(notation)) {
        *comma = '.';
        return !(may_group && notation->has_points);
    }
    if (kind == COLUMN_LIST) {
        const bool is_decimal = !may_group && !notation->has_points && notation->delimiter != ',';
        *comma = is_decimal ? '.' : ' ';
        value->is_in_doubt = true;
    }
    return !holds_one_number(kind);
}

static bool settle_marks(const Notation *notation, ColumnKind kind, Numeral *numeral, CellValue *value) {
    char *mark = lone_mark(*numeral);
    const char grouping = grouping_mark(*numeral);
    const bool is_alone = next_numeral(value->text).text == numeral->text &&
                          !next_numeral(numeral->text + numeral->length).length;
    if (mark && *mark == ',' && kind == COLUMN_VECTOR && is_alone) {
        value->is_in_doubt =
            notation->has_commas; /* Only a pair will do, but one number may have been meant. */
        *mark = ' ';
        return true;
    }
    if (mark && *mark == ',') return settle_comma(notation, kind, mark, grouping, value);
    if (mark) return !grouping || settle_point(notation, kind, value);
    if (grouping && (holds_one_number(kind) || grouping == '.'))
        ungroup(numeral, grouping);
    else if (kind == COLUMN_LIST && numeral->commas)
        value->is_in_doubt |= notation->has_commas || (grouping && numeral->points);
    return true;
}

/* Accountants write -0.3 as (0.3). Brackets around several numbers are those of a vector. */
static void unbracket_negatives(char *text) {
    for (char *open = text; (open = strchr(open, '(')); open++) {
        char *number = open + 1 + strspn(open + 1, " "), *after = number + strspn(number, DIGITS ".+-eE");
        char *close = after + strcspn(after, ",()" DIGITS);
        if (!(is_digit(*number) || *number == '.') || *close != ')') continue;
        remove_letter(close);
        memmove(open + 1, number, strlen(number) + 1);
        *open = '-';
    }
}

tetmc_status notation_rewrite(const Notation *notation, const char *cell, ColumnKind kind, Location at,
                              CellValue *value, tetmc_error *err) {
    if (strlen(cell) > LONGEST_CELL)
        return BAD_INPUT(err, at, "shorten it", "a cell is longer than %d bytes", LONGEST_CELL);
    char *text = value->text;
    value->is_in_doubt = false;
    snprintf(text, sizeof value->text, "%s", cell);
    if (kind == COLUMN_LABEL && notation->has_commas &&
        text[strspn(text, "+-")] == *next_numeral(text).text) {
        char *mark = lone_mark(next_numeral(text));
        if (mark && !strpbrk(mark + 1, ",.")) *mark = '.';
    }
    if (kind == COLUMN_TEXT || kind == COLUMN_LABEL) return TETMC_OK;

    copy_in_ascii(cell, text);
    for (Numeral numeral = next_numeral(text); numeral.length;
         numeral = next_numeral(numeral.text + numeral.length))
        if (!settle_marks(notation, kind, &numeral, value))
            return BAD_INPUT(
                err, at, "write decimals with a point, and thousands without a separator",
                "`%.80s` is ambiguous: here a point or comma inside a number may mark decimals or thousands",
                cell);
    unbracket_negatives(text);
    const char *trimmed = text_trim(text);
    memmove(text, trimmed, strlen(trimmed) + 1);
    return TETMC_OK;
}

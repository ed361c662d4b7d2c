use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;
use std::sync::LazyLock;

use super::Reader;
use crate::json::Problem;
use crate::json::text::clip;

/// The powers of ten that an `f64` holds exactly.
const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// A number whose syntax has been checked. Cold paths get a clone, so that it stays in registers.
#[derive(Clone)]
pub(crate) struct Number<'a> {
    source: &'a str,
    pub(crate) span: Range<usize>,
    negative: bool,
    /// The digits without the point, if there are few enough and no exponent follows.
    digits: Option<u64>,
    /// How many digits follow the point.
    decimals: usize,
}

impl<'a> Reader<'a> {
    /// Reads a whole number that is not negative. `100.0` and `1e2` count.
    ///
    /// # Errors
    /// Fails if the next value is something else, or is too large.
    pub fn unsigned(&mut self) -> Result<u64, Problem> {
        self.integer("u64", 0, u64::MAX)
    }

    /// See [`Number::integer`].
    pub(crate) fn integer<T>(&mut self, name: &str, min: T, max: T) -> Result<T, Problem>
    where
        T: TryFrom<i128> + TryFrom<u128> + Display,
    {
        self.number("a whole number")?.integer(name, min, max)
    }

    /// Reads a number, or a string that stands for one.
    pub(crate) fn f32(&mut self) -> Result<f32, Problem> {
        match self.token() {
            b'-' | b'0'..=b'9' => self.take_number()?.f32(),
            _ => self.non_finite(),
        }
    }

    pub(crate) fn f64(&mut self) -> Result<f64, Problem> {
        match self.token() {
            b'-' | b'0'..=b'9' => self.take_number()?.f64(),
            _ => self.non_finite().map(f64::from),
        }
    }

    #[cold]
    fn non_finite(&mut self) -> Result<f32, Problem> {
        let before = self.clone();
        let text = (self.token() == b'"').then(|| self.string()).transpose()?;
        let value = text.and_then(|text| non_finite(&text));
        value.ok_or_else(|| before.mismatch("a number"))
    }

    #[inline(always)]
    pub(crate) fn number(&mut self, expected: &str) -> Result<Number<'a>, Problem> {
        if !matches!(self.token(), b'-' | b'0'..=b'9') {
            return Err(self.mismatch(expected));
        }
        self.take_number()
    }

    /// `scan_number` on a local copy, which stays in registers.
    #[inline(always)]
    fn take_number(&mut self) -> Result<Number<'a>, Problem> {
        let mut reader = self.clone();
        let number = reader.scan_number()?;
        self.position = reader.position;
        Ok(number)
    }

    #[inline(always)]
    pub(super) fn scan_number(&mut self) -> Result<Number<'a>, Problem> {
        let start = self.position;
        let negative = self.byte() == b'-';
        self.position += usize::from(negative);
        let leading_zero = self.byte() == b'0';
        let mut digits = 0;
        let whole = self.scan_digits(&mut digits);
        let mut valid = whole == 1 || (whole > 1 && !leading_zero);
        let mut decimals = 0;
        if self.byte() == b'.' {
            self.position += 1;
            decimals = self.scan_digits(&mut digits);
            valid &= decimals > 0;
        }
        let mut digits = (whole + decimals <= 19).then_some(digits);
        // A comma, a space or a line break follows most numbers.
        if self.byte() >= b'.' {
            if matches!(self.byte(), b'e' | b'E') {
                self.position += 1;
                self.position += usize::from(matches!(self.byte(), b'+' | b'-'));
                valid &= self.scan_digits(&mut 0) > 0;
                digits = None;
            }
            valid &= !matches!(self.byte(), b'.' | b'_' | b'a'..=b'z' | b'A'..=b'Z');
        }
        if !valid {
            self.position = start;
            return Err(self.clone().malformed_number());
        }
        Ok(Number {
            source: self.text,
            span: start..self.position,
            negative,
            digits,
            decimals,
        })
    }

    #[inline(always)]
    fn scan_digits(&mut self, value: &mut u64) -> usize {
        let bytes = self.text.as_bytes();
        let start = self.position;
        let mut end = start;
        while let Some(digit @ b'0'..=b'9') = bytes.get(end) {
            *value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            end += 1;
        }
        self.position = end;
        end - start
    }
}

impl<'a> Number<'a> {
    pub(crate) fn text(&self) -> &'a str {
        &self.source[self.span.clone()]
    }

    /// The value as an integer type, whose name and range are for the message.
    #[inline(always)]
    pub(crate) fn integer<T>(&self, name: &str, min: T, max: T) -> Result<T, Problem>
    where
        T: TryFrom<i128> + TryFrom<u128> + Display,
    {
        let size = match self.digits {
            Some(digits) if self.decimals == 0 => Some(u128::from(digits)),
            _ => self.clone().whole_size()?,
        };
        let value = size.and_then(|size| match self.negative {
            true => T::try_from(0_i128.checked_sub_unsigned(size)?).ok(),
            false => T::try_from(size).ok(),
        });
        value.ok_or_else(|| self.clone().out_of_range(name, &min, &max))
    }

    /// The exact size of a number such as `1.5e3`, or `None` if that is beyond 128 bits.
    #[cold]
    fn whole_size(&self) -> Result<Option<u128>, Problem> {
        let text = self.text().trim_start_matches('-');
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let extreme = if exponent.starts_with('-') {
            i64::MIN
        } else {
            i64::MAX
        };
        let exponent = i128::from(exponent.parse().unwrap_or(extreme));
        let digits = digits.replace('.', "");
        let significant = digits.trim_end_matches('0');
        if significant.is_empty() {
            return Ok(Some(0));
        }
        let zeros = exponent + (digits.len() - significant.len()) as i128 - self.decimals as i128;
        if zeros < 0 {
            let text = clip(self.text());
            let message = format!("expected a whole number, found the fraction `{text}`");
            return Err(Problem::error(self.span.clone(), message)
                .with_help("this value is an integer".to_owned()));
        }
        let scale = u32::try_from(zeros)
            .ok()
            .and_then(|zeros| 10_u128.checked_pow(zeros));
        Ok(scale.and_then(|scale| significant.parse::<u128>().ok()?.checked_mul(scale)))
    }

    /// The value, if it is written as a plain integer that fits. `-0` is a float.
    pub(crate) fn plain<T: FromStr>(&self) -> Option<T> {
        let text = self.text();
        if self.decimals > 0 || text == "-0" {
            None
        } else {
            text.parse().ok()
        }
    }

    /// One division of two exact values rounds correctly.
    #[inline]
    fn quick(&self) -> Option<f64> {
        let digits = self.digits.filter(|&digits| digits <= 1 << 53)?;
        let size = digits as i64 as f64 / POWERS.get(self.decimals)?;
        Some(if self.negative { -size } else { size })
    }

    #[inline]
    pub(crate) fn f64(&self) -> Result<f64, Problem> {
        self.quick().map_or_else(|| self.clone().parse("f64"), Ok)
    }

    #[inline]
    pub(crate) fn f32(&self) -> Result<f32, Problem> {
        // Rounding twice only goes wrong from exactly halfway between two `f32`s.
        let quick = self
            .quick()
            .filter(|wide| wide.to_bits() & 0x1FFF_FFFF != 0x1000_0000);
        quick.map_or_else(|| self.clone().parse("f32"), |wide| Ok(wide as f32))
    }

    #[cold]
    fn out_of_range(&self, name: &str, min: &dyn Display, max: &dyn Display) -> Problem {
        let text = clip(self.text());
        let message = format!("`{text}` is out of range for `{name}`: expected {min} to {max}");
        Problem::error(self.span.clone(), message)
    }

    #[cold]
    fn parse<F: FromStr + Into<f64> + Copy>(&self, name: &str) -> Result<F, Problem> {
        if let Ok(value) = self.text().parse::<F>()
            && value.into().is_finite()
        {
            return Ok(value);
        }
        let message = format!("`{}` is too large for `{name}`", clip(self.text()));
        Err(Problem::error(self.span.clone(), message)
            .with_help(r#"if infinity is meant, write "Infinity" or "-Infinity""#.to_owned()))
    }
}

/// The float that a string stands for.
pub(crate) fn non_finite(text: &str) -> Option<f32> {
    match text {
        "NaN" => Some(f32::NAN),
        "Infinity" => Some(f32::INFINITY),
        "-Infinity" => Some(f32::NEG_INFINITY),
        _ => None,
    }
}

/// Whether some crate in the program has turned on serde_json's `arbitrary_precision`.
pub(crate) fn keeps_number_text() -> bool {
    static KEEPS: LazyLock<bool> = LazyLock::new(|| "1e999".parse::<serde_json::Number>().is_ok());
    *KEEPS
}

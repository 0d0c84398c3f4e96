//! Element types, as C++ spells them.

use crate::element::{ScalarType, Type};

/// An address as a hand-written body takes it: arrays are seen as what they are made of.
pub(super) fn foreign_pointer(ty: &Type, address: &str, constant: bool) -> String {
    let qualifier = if constant { "const " } else { "" };
    match *ty {
        Type::Scalar(scalar) => format!("({qualifier}{}*)({address})", scalar_name(scalar)),
        Type::Array(item, _) => foreign_pointer(item, address, constant),
        Type::Struct(_) => {
            let bytes = format!("{qualifier}Array<uint8_t, {}>", ty.size());
            format!("AnyStruct<{bytes}>{{({bytes}*)({address})}}")
        }
    }
}

fn scalar_name(scalar: ScalarType) -> &'static str {
    match scalar {
        ScalarType::Bool | ScalarType::U8 => "uint8_t",
        ScalarType::U16 => "uint16_t",
        ScalarType::U32 => "uint32_t",
        ScalarType::U64 | ScalarType::Usize => "uint64_t",
        ScalarType::I8 => "int8_t",
        ScalarType::I16 => "int16_t",
        ScalarType::I32 => "int32_t",
        ScalarType::I64 => "int64_t",
        ScalarType::F32 => "float",
        ScalarType::F64 => "double",
    }
}

/// C++ types with the layouts of elements.
#[derive(Default)]
pub(super) struct Types {
    pub declarations: String,
    structs: Vec<&'static [&'static Type]>,
}

impl Types {
    pub fn name(&mut self, ty: &Type) -> String {
        match *ty {
            // C++ has no type of size 0. Nothing reads such a value, so a byte stands in.
            _ if ty.size() == 0 => "uint8_t".to_owned(),
            Type::Scalar(ScalarType::Bool) => "Bool".to_owned(),
            Type::Scalar(scalar) => scalar_name(scalar).to_owned(),
            Type::Array(item, len) => format!("Array<{}, {len}>", self.name(item)),
            Type::Struct(fields)
                if let Some(known) = self.structs.iter().position(|&known| known == fields) =>
            {
                format!("Struct{}", known + 1)
            }
            Type::Struct(ty_fields) => {
                // A field of size 0 is left out, so the next one and the struct take over its alignment.
                let (mut fields, mut align) = (String::new(), 1);
                for (i, field) in ty_fields.iter().enumerate() {
                    align = field.align().max(align);
                    if field.size() > 0 {
                        fields += &format!(
                            " alignas({}) {} f{i};",
                            std::mem::replace(&mut align, 1),
                            self.name(field)
                        );
                    }
                }
                self.structs.push(ty_fields);
                let (name, size, align) = (format!("Struct{}", self.structs.len()), ty.size(), ty.align());
                // `each` lets an operator combine two of them field by field.
                let each: String = (0..ty_fields.len())
                    .filter(|&i| ty_fields[i].size() > 0)
                    .map(|i| format!(" visit(f{i}, other.f{i});"))
                    .collect();
                self.declarations += &format!(
                    "struct alignas({align}) {name} {{{fields}\n    template <typename F> __device__ void each(const {name}& other, F visit) {{{each} }}\n}};\nstatic_assert(sizeof({name}) == {size});\n"
                );
                name
            }
        }
    }
}

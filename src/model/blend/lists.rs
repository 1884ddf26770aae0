//! Lists of numbers, end to end, that can be mapped from a file.

use anyhow::Result;

use crate::model::archive::{Archive, Array, Writer};

#[derive(Clone)]
pub struct Lists<T> {
    starts: Array<u32>,
    values: Array<T>,
}

impl<T: bytemuck::Pod> Lists<T> {
    pub fn new(lists: &[Vec<T>]) -> Self {
        let mut starts = vec![0];
        lists
            .iter()
            .for_each(|list| starts.push(starts[starts.len() - 1] + list.len() as u32));
        Self {
            starts: starts.into(),
            values: lists.concat().into(),
        }
    }

    pub fn get(&self, index: usize) -> &[T] {
        &self.values[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    pub fn save<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        file.array("starts", &self.starts);
        file.array("values", &self.values);
        Ok(())
    }

    pub fn load(file: &Archive) -> Result<Self> {
        Ok(Self {
            starts: file.array("starts")?,
            values: file.array("values")?,
        })
    }
}

<?xml version="1.0" encoding="UTF-8"?>
<sbe:messageSchema xmlns:sbe="http://fixprotocol.io/2016/sbe" package="executions" id="7" version="0">
  <types>
    <composite name="messageHeader">
      <type name="blockLength" primitiveType="uint16"/>
      <type name="templateId" primitiveType="uint16"/>
      <type name="schemaId" primitiveType="uint16"/>
      <type name="version" primitiveType="uint16"/>
    </composite>
    <composite name="Text">
      <type name="length" primitiveType="uint16"/>
      <type name="varData" primitiveType="uint8" length="0" characterEncoding="UTF-8"/>
    </composite>
    <type name="Ticker" primitiveType="char" length="8"/>
  </types>
  <sbe:message name="Filled" id="1">
    <field name="order" id="1" type="uint32"/>
    <field name="symbol" id="2" type="Ticker"/>
    <field name="qty" id="3" type="uint32"/>
    <field name="price" id="4" type="double"/>
    <data name="venue" id="6" type="Text"/>
  </sbe:message>
  <sbe:message name="Rejected" id="2">
    <field name="order" id="1" type="uint32"/>
    <data name="reason" id="5" type="Text"/>
  </sbe:message>
</sbe:messageSchema>
